# An image that can copy envcheck into a pod's volume. Build it in a folder that holds the Linux binary.
FROM busybox:stable
COPY --chmod=755 envcheck /usr/local/bin/envcheck
