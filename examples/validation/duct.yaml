# Steady flow past a cylinder in a square duct at Re 20: benchmark 3D-1Z of Schäfer and Turek (1996).

domain: {size: [2.5, 0.41, 0.41], cell: 0.005} # 80 cells across the cylinder on level 2
fluid: {viscosity: 1.0e-3}
reference: {speed: 0.2, length: 0.1, area: 0.041}
time: {end: 25, lattice_speed: 0.025}
faces:
  x_min:
    type: inlet
    velocity: ["7.2*y*z*(0.41-y)*(0.41-z)/0.41^4 * sin(pi/2*min(t/5, 1))^2", 0, 0]
  x_max: outlet
bodies:
  - {name: cylinder, shape: cylinder, from: [0.5, 0.2, 0], to: [0.5, 0.2, 0.41], radius: 0.05}
refine: # both reach the side walls
  - {level: 1, min: [0.38, 0.08, 0], max: [0.8, 0.33, 0.41]}
  - {level: 2, around: cylinder, distance: 0.02}
probes:
  - {name: front, at: [0.45, 0.2, 0.205]}
  - {name: back, at: [0.55, 0.2, 0.205]}
output: {average_from: 22}
