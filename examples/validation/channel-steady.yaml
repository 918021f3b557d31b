# Steady flow past a cylinder in a channel at Re 20: benchmark 2D-1 of Schäfer and Turek (1996).
# Their shedding case, 2D-2, is ../cylinder.yaml.

domain: {size: [2.2, 0.41], cell: 0.01} # 40 cells across the cylinder on level 2
fluid: {viscosity: 1.0e-3}
reference: {speed: 0.2, length: 0.1}
time: {end: 30, lattice_speed: 0.05}
faces:
  x_min: {type: inlet, velocity: ["0.2*6*y*(0.41-y)/0.41^2 * sin(pi/2*min(0.2*t, 1))^2", 0]}
  x_max: outlet
bodies:
  - {name: cylinder, shape: circle, center: [0.2, 0.2], radius: 0.05}
refine:
  - {level: 1, min: [0.08, 0.08], max: [0.7, 0.33]}
  - {level: 2, min: [0.12, 0.12], max: [0.4, 0.28]}
probes:
  - {name: front, at: [0.15, 0.2]}
  - {name: back, at: [0.25, 0.2]}
output: {average_from: 27}
