# Fails the build when the image cannot run on the pool.
ARG ENVCHECK_IMAGE=envcheck
ARG BASE_IMAGE=pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime

FROM ${ENVCHECK_IMAGE} AS tool

FROM ${BASE_IMAGE}
COPY --from=tool /envcheck /usr/local/bin/envcheck

# Install your packages here: the check comes after the last of them.

ARG POOL="--gpu A100 --gpu H100 --driver 535"
RUN envcheck --fail-on unknown ${POOL}
