fuzz_targets = ['config', 'zones', 'watchlist', 'exif', 'jpeg', 'stream', 'jsonl', 'archive', 'values']
# What the targets call and no library exports is compiled in.
fuzz_sources = files(
  'fuzz.c', '../../operators/sources/container.c', '../../operators/sources/jpeg_stream.c',
)
fuzz_dependencies = [vigil_dep, test_support, xxhash, operator_dependencies]

if is_variable('libnats') and libnats.found()
  fuzz_targets += 'nats'
  fuzz_sources += files(
    '../../plugins/nats/parts.c', '../../plugins/nats/record.c', '../../plugins/nats/wire.c',
  )
  fuzz_dependencies += libnats
endif
if is_variable('libsoup') and libsoup.found()
  fuzz_targets += 'web'
endif

fuzz_list = []
foreach target : fuzz_targets
  fuzz_sources += files('targets' / target + '.c')
  fuzz_list += 'X(@0@)'.format(target)
endforeach

# `./dev fuzz` compiles everything for libFuzzer; any other build replays the corpus as a test.
with_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz = executable('fuzz', fuzz_sources, with_libfuzzer ? [] : 'replay.c',
  c_args: '-DFUZZ_TARGETS=' + ' '.join(fuzz_list),
  link_args: with_libfuzzer ? '-fsanitize=fuzzer' : [],
  include_directories: [include_directories('../..'), private_headers],
  dependencies: fuzz_dependencies,
)
foreach target : with_libfuzzer ? [] : fuzz_targets
  test(target, fuzz, args: target, suite: ['fuzz', 'unit'], env: test_environment, timeout: 180)
endforeach
