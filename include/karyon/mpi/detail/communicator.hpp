// The ranks of an MPI communicator.
#pragma once

#include <mpi.h>
#include <karyon/mpi/detail/gpu_support.hpp>
#include <karyon/mpi/detail/ranks.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace karyon::detail {

class Communicator final : public Ranks {
 public:
  Communicator(const char* call, MPI_Comm comm) : call_(call), comm_(comm) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    require(started != 0 && ended == 0,
            "MPI is not running; expected MPI_Init first, and MPI_Finalize later");
    require(comm != MPI_COMM_NULL, "comm is MPI_COMM_NULL; expected an intracommunicator");
    int joins_two_groups = 0;
    succeed(MPI_Comm_test_inter(comm, &joins_two_groups));
    require(joins_two_groups == 0, "comm is an intercommunicator; expected an intracommunicator");
    succeed(MPI_Comm_rank(comm, &rank_));
    succeed(MPI_Comm_size(comm, &size_));
  }

  [[nodiscard]] int rank() const override { return rank_; }

  [[nodiscard]] bool reaches_device() const override { return mpi_is_gpu_aware(); }

  [[nodiscard]] std::vector<Index> gather(Index value) const override {
    std::vector<Index> values(static_cast<std::size_t>(size_));
    succeed(MPI_Allgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, comm_));
    return values;
  }

  void maximum(std::span<double> values) const override { reduce(values, MPI_DOUBLE, MPI_MAX); }
  void sum(std::span<std::uint64_t> values) const override {
    reduce(values, MPI_UINT64_T, MPI_SUM);
  }
  void sum(std::span<double> values) const override { reduce(values, MPI_DOUBLE, MPI_SUM); }

  void broadcast(std::span<char> text, int from) const override {
    succeed(MPI_Bcast(text.data(), count(text), MPI_CHAR, from, comm_));
  }

  void exchange(std::span<const Message> sent, std::span<const Message> received) const override {
    MPI_Comm own = MPI_COMM_NULL;  // so that no receive of the caller's can take these messages
    succeed(MPI_Comm_dup(comm_, &own));
    std::vector<MPI_Request> requests;
    const auto start = [&](std::span<const Message> messages, auto transfer) {
      for (const auto& [partner, bytes] : messages) {
        for (std::size_t first = 0; first < bytes.size(); first += most) {
          const auto part = bytes.subspan(first, std::min(most, bytes.size() - first));
          succeed(transfer(part.data(), count(part), MPI_BYTE, partner, 0, own,
                           &requests.emplace_back()));
        }
      }
    };
    start(received, MPI_Irecv);
    start(sent, MPI_Isend);
    succeed(MPI_Waitall(count(requests), requests.data(), MPI_STATUSES_IGNORE));
    succeed(MPI_Comm_free(&own));
  }

 private:
  static constexpr std::size_t most = 1 << 30;  // MPI counts in ints

  template <class T>
  void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) const {
    for (std::size_t first = 0; first < values.size(); first += most) {
      const auto part = values.subspan(first, std::min(most, values.size() - first));
      succeed(MPI_Allreduce(MPI_IN_PLACE, part.data(), count(part), type, operation, comm_));
    }
  }

  template <class Values>
  static int count(const Values& values) {
    return static_cast<int>(values.size());
  }

  void require(bool condition, const char* otherwise) const {
    if (!condition) throw std::invalid_argument(std::string(call_) + ": " + otherwise);
  }

  /// MPI returns an error only if the caller has asked it to.
  void succeed(int status) const {
    if (status == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(status, text, &length);
    throw std::runtime_error(std::string(call_) + ": " + text);
  }

  const char* call_;
  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace karyon::detail
