"""gfxtune's side of Triton, which runs in the user's own Python. It never touches a device.

gfxtune sends a request that names a kernel, a problem and a configuration. `family` or `experts`
turns that into the calls that a Python program would make, over stand-ins for its tensors. `jit`
hands each call to Triton's own JIT, which specialises and compiles it, and describes the launch.
gfxtune then loads the code and launches it itself.
"""
