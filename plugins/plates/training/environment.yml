name: vigil-training
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pytorch=2.10.*=cpu*
  - numpy=2.4
  - pillow=12
  - py-opencv=4.13.*=headless*
  - onnx=1.21
  - onnxruntime=1.26.*=*cpu
