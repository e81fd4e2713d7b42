"""The job that envcheck must predict. It touches the GPU only once its standard input has ended."""
import sys

import torch
import torchvision

sys.stdin.read()
images = torch.randn(8, 3, 64, 64, device="cuda")
torch.nn.Conv2d(3, 16, 3).cuda()(images).sum().backward()
matrix = torch.randn(256, 256, device="cuda")
torch.linalg.inv(matrix @ matrix.T + torch.eye(256, device="cuda"))
torch.fft.fft(matrix)
boxes = torch.tensor([[0.0, 0.0, 2.0, 2.0], [0.0, 0.0, 2.0, 2.1]], device="cuda")
torchvision.ops.nms(boxes, torch.tensor([0.9, 0.8], device="cuda"), 0.5)
torch.cuda.synchronize()
