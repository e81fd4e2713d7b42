name: paper
channels: [bioconda, pytorch, defaults]
dependencies:
  - python=3.8.10
  - pytorch=1.6
  - nvidia::cudatoolkit 10.1.243
  - numpy >=1.18, <2
  - sel(win): vc=14
  - pip:
    - -f https://wheels.example.org/cu101
    - torch>=1.5
    - torchvision==0.7.0 ; python_version < "3.9"
