# What the families on matrix.hip share. Each gives its own values.
source: ../matrix.hip
archs: [gfx908, gfx90a, gfx942, gfx950, "gfx110[0-3]", "gfx115[0-3]", "gfx120[01]", "sm_8?", sm_90, "sm_1??"]
extends: staged.yaml

params:
  BM: []       # a workgroup's tile of the output
  BN: []
  KB: []       # bytes of k in a tile
  WM: []       # waves down and across the tile
  WN: []
  STAGES: []   # tiles in shared memory
  VB: []       # bytes in one global load; 1 is a single element
  SPLIT: []    # slices of k

let:
  ring: STAGES * (BM + BN) * KB
  # Elsewhere a copy waits in registers, so only one tile is ever on its way.
  copies_async: sm >= 80
