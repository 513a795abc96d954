#ifndef MPITARE_TESTS_EXPLAIN_MESH_H
#define MPITARE_TESTS_EXPLAIN_MESH_H

#pragma GCC visibility push(default)
void mesh_reduce(void) __asm__("_ZN9LAMMPS_NS9CommBrick12reverse_commEv");
void mesh_solve(void) __asm__("_ZN9LAMMPS_NS6Verlet3runEi");
#pragma GCC visibility pop

#endif
