# A cylinder at Re 100,000 in 2D, on four levels, for 100 diameters of flow. `numerics` is left to
# the planner. It shows that the run is stable and that vortices cross the patch edges cleanly. Real
# wakes are three-dimensional at this Reynolds number, so the drag is not a measured cylinder's.

domain: {origin: [-8, -8], size: [28, 16], cell: 0.025} # 320 cells across the cylinder on level 3
fluid: {viscosity: 1.0e-5}
reference: {speed: 1, length: 1}
time: {end: 100, lattice_speed: 0.04} # the flow reaches several times the stream's speed

faces:
  x_min: {type: inlet, velocity: [1, 0]}
  x_max: outlet
  y_min: slip
  y_max: slip

initial: {velocity: [1, "0.1*exp(-(x-1.5)^2 - y^2)"]} # a nudge starts the shedding

bodies:
  - {name: cylinder, shape: circle, center: [0, 0], radius: 0.5}

refine:
  - {level: 1, min: [-2, -3], max: [9, 3]}
  - {level: 2, min: [-1.2, -1.5], max: [4, 1.5]}
  - {level: 3, min: [-0.75, -0.8], max: [1.5, 0.8]}

output:
  sample_every: 0.02
  average_from: 30
  frames_every: 25
  frames: [{field: vorticity, box: {min: [-2, -4], max: [12, 4]}, range: [-10, 10], width: 1960}]
