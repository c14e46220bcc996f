family: pool_backward_cpu
extends: pool_cpu.yaml
op: pool_backward
source: pool_backward_cpu.c
