units: lattice
domain: {size: &s [8, 8]}
fluid: {viscosity: 1}
faces: {x_min: &w {type: wall, velocity: [0, −0.01]}, x_max: *w}
bodies: [&b {shape: circle, center: *s, radius: 2}, *b, *b]
probes: [{name: body_1, at: [1, 1]}, {name: x_min, at: *s}]
