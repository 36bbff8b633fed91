// The C++ fragments of the docs, each given the variables that it speaks of. They are
// compiled and linked. Their own #include lines find their headers already read.
#include <karyon/karyon.hpp>
#ifdef KARYON_HAS_MPI
#include <karyon/mpi.hpp>
#endif

#ifdef KARYON_HAS_JSON
#include <karyon/uhi.hpp>
#endif

#include <fstream>
#include <iostream>

namespace manual {

using Exec = const Kokkos::DefaultExecutionSpace&;
template <class Data>
using In = const Kokkos::View<Data>&;

void version() {
#include "building-1.inc"
}

void histograms(Exec exec, In<float*> x, In<double*> y, In<int*> z, In<float**> rows,
                const karyon::Axis& x_axis, const karyon::Axis& y_axis, const karyon::Axis& z_axis,
                In<std::uint64_t*> counts, In<std::uint64_t**> plane, In<std::uint64_t***> cube,
                In<std::uint64_t**> row_counts){
#include "histogram-1.inc"
}

KOKKOS_INLINE_FUNCTION double energy_of(std::int64_t i) {
  return static_cast<double>(i);
}
KOKKOS_INLINE_FUNCTION std::int64_t species_of(std::int64_t i) { return i % 8; }

void accumulating(Exec exec, int steps, int n, In<double*> energy, In<int*> species,
                  In<float***> temperature, In<float***> mass, In<bool***> is_fluid,
                  const karyon::Axis& axis, In<float**> variations, In<float*> response,
                  In<double*> means, In<double*> variances) {
#include "histogram-2.inc"
#include "histogram-3.inc"
#include "histogram-4.inc"
#include "histogram-5.inc"
#include "histogram-6.inc"
#include "histogram-7.inc"
}

void snapshots(Exec exec, karyon::Histogram<>& h, karyon::Histogram<>& other,
               const Kokkos::View<std::uint64_t*, Kokkos::HostSpace>& saved_counts) {
#include "snapshots-1.inc"
#include "snapshots-2.inc"
#ifdef KARYON_HAS_JSON
#include "snapshots-3.inc"
#endif
}

void cholesky_batches(Exec exec, In<double***> a, In<double***> inverse, In<double**> b,
                      In<double**> x, In<double**> triangles, In<int*> sizes, In<int*> info){
#include "cholesky-1.inc"
#include "cholesky-2.inc"
}

KOKKOS_FUNCTION
    void one_matrix_for_a_team(const Kokkos::TeamPolicy<>::member_type& team, In<double**> a,
                               In<double*> b, In<double*> y, In<double*> work){
#include "cholesky-4.inc"
    }

KOKKOS_FUNCTION void one_matrix(const double (&a)[5][5], double (&l)[5][5], double (&inverse)[5][5],
                                const double (&b)[5], double (&x)[5], const double (&sides)[5][2],
                                double (&solutions)[5][2], const double (&r)[5], double& result) {
#include "cholesky-3.inc"
}

void volterra(Exec exec, In<double*> x, In<double*> y, In<double*> k1, In<double***> k3,
              In<double*> block, In<double*> out) {
#include "volterra-1.inc"
}

using Baseband = In<Kokkos::complex<double>*>;

void memory_polynomials(Exec exec, Baseband x, Baseband y, Baseband block, Baseband out) {
#include "volterra-2.inc"
}

void fits(Exec exec, Baseband x, Baseband y, const std::vector<karyon::EnvelopeTerm>& terms,
          Baseband c, Baseband k1, In<Kokkos::complex<double>***> k3, Baseband x_block,
          Baseband y_block) {
#include "volterra-3.inc"
#include "volterra-4.inc"
}

void conv2d(Exec exec, In<float****> input, In<float****> filter, In<float*> bias,
            In<float****> output, In<float**> field, In<float**> psf, In<float**> blurred,
            In<float****> new_filter, In<float*> new_bias, In<float*> line, In<float*> taps,
            In<float*> filtered, In<double***> volume, In<double***> smooth) {
#include "conv2d-1.inc"
#include "conv2d-2.inc"
#include "conv2d-3.inc"
#include "conv2d-4.inc"
}

using Word = std::uint32_t;

void products(Exec exec, int n, std::uint64_t q, In<Word**> a, In<Word**> b, In<Word**> c,
              In<Word*> polynomial, In<Word***> matrix, In<Word***> new_matrix, In<Word***> x,
              In<Word***> y) {
#include "polynomial-1.inc"
#include "polynomial-2.inc"
}

using Spectra = In<Kokkos::complex<double>**>;

void transforms(Exec exec, int n, std::uint64_t q, std::uint64_t psi, In<int**> coefficients,
                Spectra spectra, Spectra other, Spectra product) {
#include "polynomial-3.inc"
}

using Residues = In<std::uint64_t***>;

void many_primes(Exec exec, int n, const std::vector<std::uint64_t>& primes, Residues a, Residues b,
                 Residues c, Residues spectra, In<std::uint64_t**> points) {
#include "polynomial-4.inc"
}

#ifdef KARYON_HAS_MPI
void across_ranks(Exec exec, MPI_Comm comm, In<float*> samples, In<std::uint64_t*> counts,
                  karyon::Histogram<>& h, In<double*> x, In<double***> kernel) {
#include "mpi-1.inc"
}
#endif

}  // namespace manual
