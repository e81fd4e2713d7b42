name: run
channels: [conda-forge]
dependencies:
  - cudatoolkit=11.3=h0_2
  - pytorch=1.12.1=py3.9_cuda11.3_cudnn8_0
  - pip:
    - torch==2.0.0
prefix: C:\envs\run
