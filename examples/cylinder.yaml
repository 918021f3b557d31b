# Vortex shedding behind a cylinder in a channel at Re 100: benchmark 2D-2 of Schäfer and Turek
# (1996). The converged values are peak drag 3.22739, peak lift 0.98657 and Strouhal number 0.30184.
#
#     patchflow run examples/cylinder.yaml

units: SI
domain: {size: [2.2, 0.41], cell: 0.01} # the coarsest level's cell; each finer level halves it
fluid: {viscosity: 1.0e-3, density: 1}  # kinematic viscosity
reference: {speed: 1.0, length: 0.1}    # mean inflow and diameter, for Re, St and the coefficients
time: {end: 9, lattice_speed: 0.025}    # the reference speed in cells a step sets the time step

faces: # those left out are walls
  # A parabolic profile, which rises smoothly in the first second so as not to send out sound.
  x_min: {type: inlet, velocity: ["6*y*(0.41-y)/0.41^2 * sin(pi/2*min(t, 1))^2", 0]}
  x_max: {type: outlet, pressure: 0}

bodies:
  - {name: cylinder, shape: circle, center: [0.2, 0.2], radius: 0.05}

refine: # level 2 has 40 cells across the cylinder
  - {level: 1, min: [0.08, 0.08], max: [0.7, 0.33]}
  - {level: 2, min: [0.12, 0.12], max: [0.4, 0.28]} # with the near wake, where the vortices form

probes: # on the cylinder's surface
  - {name: front, at: [0.15, 0.2]}
  - {name: back, at: [0.25, 0.2]}

output:
  sample_every: 0.002
  average_from: 7 # statistics cover the settled cycle alone
  frames_every: 1 # pictures in cylinder.out/frames; 0.02 makes a film
  frames: [{field: vorticity, range: [-40, 40]}]
