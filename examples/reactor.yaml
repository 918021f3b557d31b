# An annular UV reactor: water flows along a lamp in its quartz sleeve. See docs/reactor.md.
# This grid takes about a minute on two cores. On a GPU, add --set domain.cell=0.0005.
units: SI
domain: {origin: [0, -0.02, -0.02], size: [0.16, 0.04, 0.04], cell: 0.002}
fluid: {viscosity: 1.0e-6, density: 1000}
reference: {speed: 0.005, length: 0.02}
time: {end: 140, lattice_speed: 0.075}
faces:
  x_min: {type: inlet, velocity: ["0.005 * min(t / 4, 1)", 0, 0]}
  x_max: outlet
bodies:
  - {name: vessel, shape: cylinder, from: [-1, 0, 0], to: [1, 0, 0], radius: 0.02, invert: true}
  - {name: sleeve, shape: cylinder, from: [-1, 0, 0], to: [1, 0, 0], radius: 0.01,
     transparent: true, transmittance: 0.9}
species:
  # A microbe that a dose of 19 mJ/cm² reduces tenfold.
  - {name: phage, inlets: {x_min: 1}, photolysis: 0.012}
  # Organic matter that shades it, and that the same light bleaches slowly.
  - {name: tannin, diffusivity: 1.0e-9, initial: 1, inlets: {x_min: 1}, absorption: 20, photolysis: 2.0e-4}
light:
  uvt: 0.95
  every_steps: 100
  sources:
    - {name: lamp, type: line, from: [0.03, 0, 0], to: [0.13, 0, 0], power: 0.5}
probes:
  - {name: wall, at: [0.08, 0.02, 0]}
output:
  sample_every: 1
  average_from: 120
  frames_every: 140
  frames: [{field: species.phage}, {field: fluence_rate}, {field: dose}]
