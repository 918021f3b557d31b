# The lid-driven cavity at Re 1000. The probes are the stations of Botella and Peyret (1998), whose
# square is mirrored here so that the lid moves along +x.

domain: {size: [1, 1], cell: 0.0078125}
fluid: {viscosity: 1.0e-3}
reference: {speed: 1, length: 1}
time: {end: 100}
faces:
  y_max: {type: wall, velocity: ["min(t, 1)", 0]}
refine: # the lid, and the wall that its jet runs down
  - {level: 1, min: [0, 0.75], max: [1, 1]}
  - {level: 1, min: [0.8125, 0], max: [1, 1]}
  - {level: 2, min: [0, 0.9375], max: [1, 1]}
output: {sample_every: 0.1, average_from: 95}
probes:
  - {name: u0, at: [0.5, 1.0000]}
  - {name: u1, at: [0.5, 0.9766]}
  - {name: u2, at: [0.5, 0.9688]}
  - {name: u3, at: [0.5, 0.9609]}
  - {name: u4, at: [0.5, 0.9531]}
  - {name: u5, at: [0.5, 0.8516]}
  - {name: u6, at: [0.5, 0.7344]}
  - {name: u7, at: [0.5, 0.6172]}
  - {name: u8, at: [0.5, 0.5000]}
  - {name: u9, at: [0.5, 0.4531]}
  - {name: u10, at: [0.5, 0.2813]}
  - {name: u11, at: [0.5, 0.1719]}
  - {name: u12, at: [0.5, 0.1016]}
  - {name: u13, at: [0.5, 0.0703]}
  - {name: u14, at: [0.5, 0.0625]}
  - {name: u15, at: [0.5, 0.0547]}
  - {name: u16, at: [0.5, 0.0000]}
  - {name: v0, at: [1.0000, 0.5]}
  - {name: v1, at: [0.9688, 0.5]}
  - {name: v2, at: [0.9609, 0.5]}
  - {name: v3, at: [0.9531, 0.5]}
  - {name: v4, at: [0.9453, 0.5]}
  - {name: v5, at: [0.9063, 0.5]}
  - {name: v6, at: [0.8594, 0.5]}
  - {name: v7, at: [0.8047, 0.5]}
  - {name: v8, at: [0.5000, 0.5]}
  - {name: v9, at: [0.2344, 0.5]}
  - {name: v10, at: [0.2266, 0.5]}
  - {name: v11, at: [0.1563, 0.5]}
  - {name: v12, at: [0.0938, 0.5]}
  - {name: v13, at: [0.0781, 0.5]}
  - {name: v14, at: [0.0703, 0.5]}
  - {name: v15, at: [0.0625, 0.5]}
  - {name: v16, at: [0.0000, 0.5]}
