# A NACA 0012 airfoil in an open stream at Re 1000 and 10 degrees, where it sheds vortices. Lengths
# are chords. With --set bodies.0.angle=0 the flow is steady.

# The flow that lift induces dies away only as 1/r, so the faces are 24 chords away.
domain: {origin: [-24, -24], size: [48, 48], cell: 0.125}
fluid: {viscosity: 1.0e-3}
reference: {speed: 1, length: 1}
time: {end: 60, lattice_speed: 0.05}
faces:
  x_min: {type: inlet, velocity: [1, 0]}
  x_max: outlet
  y_min: slip
  y_max: slip
initial: {velocity: [1, 0]}
bodies:
  - {name: airfoil, shape: airfoil, naca: "0012", chord: 1, angle: 10, at: [0, 0]}
refine: # 256 cells along the chord, so 4 in the nose's radius and 8 in chord/sqrt(Re)
  - {level: 1, min: [-4, -4], max: [16, 4]}
  - {level: 2, min: [-2, -2], max: [8, 2]}
  - {level: 3, min: [-1, -1], max: [5, 1]}
  - {level: 4, min: [-0.6, -0.6], max: [2.5, 0.6]}
  - {level: 5, min: [-0.35, -0.35], max: [1.4, 0.3]}
output: {sample_every: 0.0125, average_from: 40}
