# Steady flow past a sphere at Re 100, on four levels. In an open stream the drag coefficient is
# 1.087 (Johnson and Patel 1999). These cells give a few per cent more.
#
#     patchflow check examples/sphere.yaml     # cells and memory, before you spend the time
#     patchflow run examples/sphere.yaml
#
# On a GPU, try finer cells with --set domain.cell=0.016, and vortex shedding at Re 300 with
# --set fluid.viscosity=3.333e-4 --set time.end=30.

units: SI
domain: {origin: [-0.8, -0.8, -0.8], size: [2.24, 1.6, 1.6], cell: 0.032} # three numbers mean 3D
fluid: {viscosity: 1.0e-3, density: 1}
reference: {speed: 1.0, length: 0.1, area: 7.853982e-3} # the diameter and the frontal area
time: {end: 2, lattice_speed: 0.05}

faces: # slip walls stand in for the open stream
  x_min: {type: inlet, velocity: [1, 0, 0]}
  x_max: {type: outlet, pressure: 0}
  y_min: {type: slip}
  y_max: {type: slip}
  z_min: {type: slip}
  z_max: {type: slip}

initial: {velocity: [1, 0, 0]} # starting in motion settles sooner than starting from rest

bodies:
  - {name: sphere, shape: sphere, center: [0, 0, 0], radius: 0.05}

refine: # two boxes for the wake, and a shell with 25 cells across the sphere
  - {level: 1, min: [-0.24, -0.24, -0.24], max: [0.64, 0.24, 0.24]}
  - {level: 2, min: [-0.14, -0.14, -0.14], max: [0.34, 0.14, 0.14]}
  - {level: 3, around: sphere, distance: 0.03}

probes: # in the bubble behind the sphere, where the flow runs backwards
  - {name: wake, at: [0.09, 0, 0]}

output: {sample_every: 0.01, average_from: 1.5}
