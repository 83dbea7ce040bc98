# Adds a real board, on Linux: docker compose -f docker-compose.yml -f docker-compose.usb.yml up
services:
  server:
    command: [serve, --host, 0.0.0.0, --first-token, /var/lib/cipherrig/admin-token, --rig, virtual, --rig, "/etc/cipherrig/${CIPHERRIG_RIG_FILE:?name a rig file in docker/config}"]
    # Mounted folders follow a device that is plugged in again, which `devices` does not. The host's /dev goes beside
    # the container's own, which the virtual board needs, so a rig file's port is /host/dev/serial/by-id/...
    volumes:
      - /dev:/host/dev:ro
      - /dev/bus/usb:/dev/bus/usb
    # Only these classes can be opened: ttyACM, ttyUSB, and USB devices through libusb.
    device_cgroup_rules: ["c 166:* rw", "c 188:* rw", "c 189:* rw"]
    # The host's numbers for the groups that own the devices. These are Debian's and Ubuntu's.
    group_add: ["${DIALOUT_GID:-20}", "${PLUGDEV_GID:-46}"]
