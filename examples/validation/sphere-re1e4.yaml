# A sphere at Re 10,000, 64 cells across, on four levels, for 100 diameters of flow. `numerics` is
# left to the planner. The measured mean drag coefficient is 0.41. It needs a GPU.

domain: {origin: [-5, -5, -5], size: [17, 10, 10], cell: 0.125}
fluid: {viscosity: 1.0e-4}
reference: {speed: 1, length: 1, area: 0.7853982}
time: {end: 100}

faces:
  x_min: {type: inlet, velocity: [1, 0, 0]}
  x_max: outlet
  y_min: slip
  y_max: slip
  z_min: slip
  z_max: slip

initial: # a nudge breaks the symmetry
  velocity: [1, "0.1*exp(-(x-1)^2 - y^2 - z^2)", "0.05*exp(-(x-1.5)^2 - (y-0.3)^2 - z^2)"]

bodies:
  - {name: sphere, shape: sphere, center: [0, 0, 0], radius: 0.5}

refine: # the finest level holds the shear layers and the bubble behind the sphere
  - {level: 1, min: [-1.75, -2, -2], max: [7, 2, 2]}
  - {level: 2, min: [-1.125, -1.25, -1.25], max: [4.5, 1.25, 1.25]}
  - {level: 3, min: [-0.75, -0.875, -0.875], max: [3, 0.875, 0.875]}

output:
  sample_every: 0.05
  average_from: 30
  frames_every: 25
  frames:
    - {field: vorticity, component: z, slice: {z: 0}, box: {min: [-2, -3, -3], max: [10, 3, 3]},
       range: [-8, 8], width: 1536}
