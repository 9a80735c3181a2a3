#include "Common/Transport.h"

#include <vtkMultiProcessController.h>

#include <algorithm>
#include <vector>

namespace arete {
namespace {

// MPI counts in int.
constexpr int64_t LongestMessage = int64_t{1} << 30;
constexpr int Tag = 27183;

vtkMultiProcessController *ControllerIn(void *user) {
  return static_cast<vtkMultiProcessController *>(user);
}

template <typename Action> void InParts(int64_t count, int64_t most, Action action) {
  for (int64_t first = 0; first < count; first += most)
    action(first, static_cast<vtkIdType>(std::min(most, count - first)));
}

void Swap(vtkMultiProcessController *controller, const arete_message &message) {
  const bool sendsFirst = controller->GetLocalProcessId() < message.rank;
  for (const bool sends : {sendsFirst, !sendsFirst})
    InParts(sends ? message.sent_bytes : message.received_bytes, LongestMessage,
            [&](int64_t first, vtkIdType count) {
              if (sends)
                controller->Send(static_cast<const char *>(message.sent) + first, count,
                                 message.rank, Tag);
              else
                controller->Receive(static_cast<char *>(message.received) + first, count,
                                    message.rank, Tag);
            });
}

// A send may block. Two partners have the same exclusive or, so in its order none waits in a
// circle.
void Exchange(void *user, const arete_message *messages, int count) {
  const int own = ControllerIn(user)->GetLocalProcessId();
  std::vector<arete_message> ordered(messages, messages + count);
  std::sort(ordered.begin(), ordered.end(), [=](const arete_message &a, const arete_message &b) {
    return (a.rank ^ own) < (b.rank ^ own);
  });
  for (const arete_message &message : ordered)
    Swap(ControllerIn(user), message);
}

// Without allocating, since a rank that is out of memory must be able to say so.
void Reduce(void *user, double *values, int64_t count, arete_reduction how) {
  constexpr int64_t most = 8192;
  const int operation = how == ARETE_SUM       ? vtkCommunicator::SUM_OP
                        : how == ARETE_MINIMUM ? vtkCommunicator::MIN_OP
                                               : vtkCommunicator::MAX_OP;
  InParts(count, most, [&](int64_t first, vtkIdType length) {
    double own[most];
    std::copy_n(values + first, length, own);
    ControllerIn(user)->AllReduce(own, values + first, length, operation);
  });
}

void Gather(void *user, const void *own, const int64_t *start, void *all) {
  vtkMultiProcessController *controller = ControllerIn(user);
  const int rank = controller->GetLocalProcessId(), ranks = controller->GetNumberOfProcesses();
  std::vector<vtkIdType> offsets(start, start + ranks), lengths(ranks);
  for (int other = 0; other < ranks; other++)
    lengths[other] = start[other + 1] - start[other];
  const char *sent = static_cast<const char *>(own);
  char *target = static_cast<char *>(all);
  if (start[ranks] <= LongestMessage) {
    controller->AllGatherV(sent, target, lengths[rank], lengths.data(), offsets.data());
    return;
  }
  std::copy_n(sent, lengths[rank], target + start[rank]);
  for (int root = 0; root < ranks; root++)
    InParts(lengths[root], LongestMessage, [&](int64_t first, vtkIdType count) {
      controller->Broadcast(target + start[root] + first, count, root);
    });
}

} // namespace

arete_ranks RanksOf(vtkMultiProcessController *controller) {
  return {controller->GetLocalProcessId(),
          controller->GetNumberOfProcesses(),
          controller,
          Exchange,
          Reduce,
          Gather,
          0,
          0,
          0};
}

} // namespace arete
