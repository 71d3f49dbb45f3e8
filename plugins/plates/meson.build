# A runtime that the system does not have travels beside the plugin.
onnxruntime_dir = get_option('onnxruntime_dir')
if onnxruntime_dir == ''
  onnxruntime = dependency('libonnxruntime', version: '>=1.20', required: get_option('plates'),
    include_type: 'system')
  if not onnxruntime.found()
    subdir_done()
  endif
else
  runtime_copy = fs.copyfile(onnxruntime_dir / 'lib/libonnxruntime.so.1',
    install: true, install_dir: plugin_install_dir / 'plates')
  onnxruntime = declare_dependency(
    # Searched last: the runtime has an endian.h of its own.
    compile_args: ['-idirafter', onnxruntime_dir / 'include'],
    link_args: ['-L' + meson.current_build_dir(), '-l:libonnxruntime.so.1'],
    sources: runtime_copy,
  )
endif

shared_module('plates',
  files(
    'colour.c', 'ctc.c', 'detections.c', 'detector.c', 'find_plates.c', 'finder.c', 'functions.c',
    'model.c', 'names.c', 'plugin.c', 'quad.c', 'read_plate.c', 'readings.c', 'recogniser.c',
    'region.c', 'run_model.c', 'scope.c', 'yolo.c',
  ),
  name_prefix: '',
  dependencies: [vigil_dep, glib, maths, onnxruntime, cc.find_library('yuv')],
  gnu_symbol_visibility: 'hidden',
  build_rpath: '$ORIGIN',
  install_rpath: '$ORIGIN',
  install: true,
  install_dir: plugin_install_dir / 'plates',
)

subdir('models')
