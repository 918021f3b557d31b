# The case of format-1-lit.h5, which is kept and made as format-1.h5 is, but at step 60. It has what
# that one lacks: a body, an outlet, a species with its twin, the dose and a lagging fluence rate.
units: lattice
domain: {size: [16, 8]}
fluid: {viscosity: 0.05}
reference: {speed: 0.05, length: 3}
time: {steps: 80}
faces: {x_min: {type: inlet, velocity: [0.05, 0]}, x_max: outlet}
bodies: [{name: post, shape: circle, center: [6, 4], radius: 1.5}]
initial: {velocity: [0.05, 0]}
species: [{name: germ, photolysis: 0.01, absorption: 0.1, inlets: {x_min: 1}, initial: 1}]
light: {every_steps: 7, sources: [{name: sun, type: beam, direction: [0, -1], irradiance: 1}]}
output: {sample_every_steps: 5, average_from_steps: 20}
