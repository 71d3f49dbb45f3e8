name: vigil-training
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pytorch=2.13.*=cpu*
  - numpy=2.4
  - pillow=12
  - py-opencv=5.0
  - onnx=1.22
  - onnxruntime=1.26.*=*cpu
