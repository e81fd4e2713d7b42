# An image that holds only envcheck, to COPY --from. See docs/containers.md.
FROM scratch
ARG BINARY=dist/linux_amd64/envcheck
COPY ${BINARY} /envcheck
ENTRYPOINT ["/envcheck"]
