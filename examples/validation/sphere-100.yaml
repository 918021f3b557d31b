# Steady flow past a sphere in an open stream at Re 100. Lengths are diameters.

# The sphere blocks 0.14 % of the stream.
domain: {origin: [-12, -12, -12], size: [32, 24, 24], cell: 0.3333333333333333}
fluid: {viscosity: 0.01}
reference: {speed: 1, length: 1}
time: {end: 40, lattice_speed: 0.05}
faces:
  x_min: {type: inlet, velocity: [1, 0, 0]}
  x_max: outlet
  y_min: slip
  y_max: slip
  z_min: slip
  z_max: slip
initial: {velocity: [1, 0, 0]}
bodies:
  - {name: sphere, shape: sphere, center: [0, 0, 0], radius: 0.5}
refine: # 48 cells across the sphere, so about 5 in its boundary layer
  - {level: 1, min: [-3, -3, -3], max: [12, 3, 3]}
  - {level: 2, min: [-2, -2, -2], max: [6, 2, 2]}
  - {level: 3, min: [-1.25, -1.25, -1.25], max: [3, 1.25, 1.25]}
  - {level: 4, min: [-0.75, -0.75, -0.75], max: [1, 0.75, 0.75]}
output: {sample_every: 0.05, average_from: 30}
