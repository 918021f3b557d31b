# The case of format-1.h5, which every later version must go on reading. Never replace that file:
# a new format gets one of its own beside it. It was made by
#     patchflow run format-1.yaml --stop-at-step 400 --out made
#     cp made/checkpoints/step-000000000400.h5 format-1.h5
# A shear wave decays as exp(-viscosity * (2 pi / 32)^2 * t) and drifts along y.
units: lattice
domain: {size: [8, 32]}
fluid: {viscosity: 0.02}
time: {steps: 800}
faces: {x_min: periodic, x_max: periodic, y_min: periodic, y_max: periodic}
refine: [{level: 1, min: [0, 10], max: [8, 18]}]
initial: {velocity: ["0.02*sin(2*pi*y/32)", 0.01]}
probes: [{name: p, at: [4, 12]}]
output: {sample_every_steps: 10, average_from_steps: 200, fields: [mean_velocity]}
