# The radiograph of a dyed wake: a film under the channel records a beam that has crossed it.
# See docs/radiograph.md. This grid takes under a minute on two cores.
units: SI
domain: {size: [0.2, 0.08], cell: 0.0008}
fluid: {viscosity: 1.0e-6, density: 1000}
reference: {speed: 0.012, length: 0.01}
time: {end: 50, lattice_speed: 0.08}
initial: {velocity: [0.012, "0.002 * exp(-((x - 0.05)^2 + (y - 0.04)^2) / 0.0001)"]}
faces:
  x_min: {type: inlet, velocity: [0.012, 0]}
  x_max: outlet
  y_min: slip
  y_max: slip
bodies:
  - {name: rod, shape: circle, center: [0.04, 0.04], radius: 0.005, transparent: true, absorption: 60}
refine:
  - {level: 1, min: [0.025, 0.024], max: [0.1, 0.056]}
species:
  - {name: dye, diffusivity: 1.0e-9, inlets: {x_min: "abs(y - 0.04) < 0.0024"}, absorption: 120}
light:
  absorption: 5
  sources:
    - {name: tube, type: beam, direction: [0, -1], irradiance: 100, fluence: false}
  detectors:
    - {name: film, source: tube, center: [0.1, 0], size: [0.2], pixels: [500], every: 0.2}
output:
  sample_every: 0.05
  average_from: 25
  frames_every: 50
  frames: [{field: species.dye}]
