#!/bin/sh
# Put the observer back on PYTHONPATH, and start the program of this name that is next on PATH.
rest=":$PATH:"
while [ "${rest#*":${0%/*}:"}" != "$rest" ]; do
    rest="${rest%%":${0%/*}:"*}:${rest#*":${0%/*}:"}"
done
rest=${rest#:}
PATH=${rest%:}
if [ -n "${VC_TEST_RESULTS-}" ]; then
    export PYTHONPATH="$VC_TEST_RESULTS/python${PYTHONPATH:+:$PYTHONPATH}"
fi
exec "${0##*/}" "$@"
