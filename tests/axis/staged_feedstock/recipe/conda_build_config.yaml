# TensorRT 8 needs this cuDNN.
cudnn:
  - "8"
