#!/bin/sh
# Usage: real_inputs.sh REAL_INPUTS DATA_DIRECTORY
# Sends a recording of two controllers that is not part of this project, and holds its bytes.
set -eu
xz -dc "$2/melee-inputs.csv.xz" | "$1" 6 16
