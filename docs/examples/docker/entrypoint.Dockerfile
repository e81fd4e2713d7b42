# Checks the software as it builds, and the GPU that it is given each time it starts. It needs no shell.
ARG ENVCHECK_IMAGE=envcheck
ARG BASE_IMAGE=pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime

FROM ${ENVCHECK_IMAGE} AS tool

FROM ${BASE_IMAGE}
COPY --from=tool /envcheck /usr/local/bin/envcheck
RUN ["/usr/local/bin/envcheck"]

ENTRYPOINT ["/usr/local/bin/envcheck", "run", "--"]
CMD ["python", "train.py"]
