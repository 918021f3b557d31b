units: SI
domain: {size: [2.2, 0.41], cell: 0.01, origin: [0, 0]}
fluid: {viscosity: 1.0e-3, density: 2, acceleration: [0, -1]}
reference: {speed: 1, length: 0.1}
time: {end: 8, lattice_speed: 0.04}
faces:
  x_min: {type: inlet, velocity: ["y*min(t, 1)", 0]}
  x_max: {type: outlet, pressure: 1e5+y, absorb: no}
bodies:
  - {name: pin, shape: circle, center: &c [0.2, 0.2], radius: 0.05, spin: 1}
refine:
  - {level: 1, min: [0.1, 0.1], max: [0.7, 0.3]}
  - {level: 2, around: pin, distance: 0.03}
probes:
  - name: front
    at: *c
output: {average_from: 6, sample_every: 0.1, fields_every: 1}
