units: lattice
domain: {size: [32, 16, 16]}
fluid: {viscosity: !!float 0.1}
time: {steps: 1_000}
faces: {z_min: periodic, z_max: periodic, y_max: slip}
bodies:
- {shape: cylinder, from: [0, 8, 8], to: [32, 8, 8], radius: 7, invert: true}
- {shape: sphere, center: [8, 8, 8], radius: 2, spin: [0, 0, 0.01]}
- {shape: box, min: [20, 4, 4], max: [24, 9, 9], velocity: [0, z/900, 0]}
initial: {velocity: [0.01, 0, 0], pressure: x/1e4}
numerics: {lattice: D3Q19, collision: bgk, equilibrium: compressible, blocks: [[8, 8, 8]]}
output: {fields: [mean_velocity], fields_slice: {z: 2}, frames: [{field: pressure, range: [0, 1]}]}
checkpoint: {every_steps: 10, every_wall: 1h30m, keep: 2}
