FROM scratch AS bare
COPY --chmod=755 root/ /
ENV PATH=/opt/venv/bin:/usr/local/bin:/bin LIBRARY_PATH=/usr/local/cuda/lib64/stubs
ENV NVIDIA_REQUIRE_CUDA="cuda>=12.4 brand=tesla,driver>=470,driver<471 brand=nvidia,driver>=470,driver<471 \
brand=tesla,driver>=535,driver<536 brand=nvidia,driver>=535,driver<536"

FROM bare
COPY --chmod=755 busybox /bin/sh
