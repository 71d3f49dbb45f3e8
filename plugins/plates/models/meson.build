foreach model : ['detector.onnx', 'recogniser.onnx']
  fs.copyfile(model, install: true, install_dir: plugin_install_dir / 'plates/models')
endforeach
