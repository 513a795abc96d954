#!/bin/sh
# A launcher for Hydra that puts ranks on two hosts: network namespaces, joined only by TCP.
# They are private to each launch and end with it. It needs root; with no arguments it only tests.
set -eu
self=$(readlink -f "$0")

case ${TWO_HOSTS_STEP:-start} in
start)
    TWO_HOSTS_STEP="join" exec unshare --net --mount "$self" "$@"
    ;;
join)
    mount -t tmpfs none /run
    mount -t sysfs none /sys
    ip netns add second
    ip link add near type veth peer name far netns second
    ip address add 192.0.2.1/24 dev near
    ip -n second address add 192.0.2.2/24 dev far
    for device in lo near; do ip link set "$device" up; done
    for device in lo far; do ip -n second link set "$device" up; done
    [ $# -gt 0 ] || exit 0
    until ip link show near | grep -q 'state UP'; do sleep 0.02; done
    until ip -n second link show far | grep -q 'state UP'; do sleep 0.02; done
    mpiexec=$1
    shift
    TWO_HOSTS_STEP=enter UCX_TLS=tcp,self exec "$mpiexec" -launcher ssh -launcher-exec "$self" \
        -localhost 192.0.2.1 -hosts 192.0.2.1,192.0.2.2 "$@"
    ;;
enter)
    # In place of ssh, for the second host: options, the host, and a command for a shell.
    while [ "$1" != 192.0.2.2 ]; do shift; done
    shift
    exec ip netns exec second unshare --uts sh -c "hostname second; $*"
    ;;
esac
