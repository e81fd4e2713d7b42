version: 1
metadata:
  content_hash:
    win-64: "00"
package:
- {name: pytorch, version: 2.0.1, manager: conda, platform: win-64, category: main, url: "https://conda.example.org/pytorch/win-64/pytorch-2.0.1-py3.10_cuda11.8_cudnn8_0.tar.bz2"}
- {name: xformers, version: 0.0.22, manager: pip, platform: win-64, category: dev, url: "https://pypi.example.org/xformers-0.0.22.tar.gz"}
