# A square box of fluid, driven by its sliding lid, at Re 1000. It is the smallest complete case:
# one level, no body, and walls all round. Botella and Peyret (1998) give velocity_x as -0.0621 at
# the probe `center` and -0.3886 at `low`.
#
#     patchflow run examples/cavity.yaml
#     patchflow run examples/cavity.yaml --set fluid.viscosity=0.01 --out cavity-100.out   # Re 100

units: SI
domain: {size: [1, 1], cell: 0.01}    # two numbers mean 2D; this is 100 x 100 cells
fluid: {viscosity: 1.0e-3}            # kinematic viscosity
reference: {speed: 1, length: 1}      # Re = speed * length / viscosity
time: {end: 60, lattice_speed: 0.05}  # the lid moves 0.05 cells a step, which sets the time step

faces: # those left out are resting walls
  y_max: {type: wall, velocity: [1, 0]}

probes: # each adds its pressure and velocity to series.csv and summary.json
  - {name: center, at: [0.5, 0.5]}
  - {name: low, at: [0.5, 0.1719]}    # near the fastest backward flow

output: {sample_every: 0.1, average_from: 55} # statistics start once the flow has settled
