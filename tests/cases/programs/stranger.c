/* A program that was built for other_mpi.c. */
extern int imaginary_world;
int MPI_Init(int *argc, char ***argv);
int MPI_Comm_rank(const int *comm, int *rank);
int MPI_Finalize(void);

int main(int argc, char **argv)
{
    int rank;
    return MPI_Init(&argc, &argv) || MPI_Comm_rank(&imaginary_world, &rank) || MPI_Finalize();
}
