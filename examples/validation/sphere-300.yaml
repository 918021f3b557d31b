# A sphere in an open stream at Re 300, which sheds hairpin vortices to one side. Lengths are
# diameters.

# The sphere blocks 0.14 % of the stream.
domain: {origin: [-12, -12, -12], size: [32, 24, 24], cell: 0.3333333333333333}
fluid: {viscosity: 0.0033333333333333335}
reference: {speed: 1, length: 1}
time: {end: 180, lattice_speed: 0.05}
faces:
  x_min: {type: inlet, velocity: [1, 0, 0]}
  x_max: outlet
  y_min: slip
  y_max: slip
  z_min: slip
  z_max: slip
initial: # a sideways gust starts the shedding, and makes z = 0 the wake's plane of symmetry
  velocity: [1, "-0.3*exp(-(x-1.5)^2 - y^2 - z^2)", 0]
bodies:
  - {name: sphere, shape: sphere, center: [0, 0, 0], radius: 0.5}
refine: # 48 cells across the sphere, and along the shear layer that leaves it
  - {level: 1, min: [-3, -3, -3], max: [16, 3, 3]}
  - {level: 2, min: [-2, -2, -2], max: [8, 2, 2]}
  - {level: 3, min: [-1.25, -1.25, -1.25], max: [4, 1.25, 1.25]}
  - {level: 4, min: [-0.75, -0.8, -0.8], max: [1.25, 0.8, 0.8]}
output: {sample_every: 0.05, average_from: 120}
