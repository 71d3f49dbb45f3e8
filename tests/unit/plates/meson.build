unit_tests = ['decoding', 'geometry']
plates_folder = meson.project_source_root() / 'plugins/plates'
foreach name : ['ctc', 'detections', 'quad', 'readings', 'region']
  unit_sources += files(plates_folder / name + '.c')
endforeach
unit_dependencies += [
  maths,
  declare_dependency(include_directories: include_directories('../../../plugins/plates')),
]
