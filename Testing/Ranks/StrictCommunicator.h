// Ranks as threads, as strict as MPI may be: a send blocks until it is received, collectives must
// match in order, type and length, and counts fit an int. A breach or a deadlock ends the process.
#ifndef Arete_StrictCommunicator_h
#define Arete_StrictCommunicator_h

#include <vtkCommunicator.h>

#include <array>
#include <atomic>
#include <vector>

struct Traffic {
  double Messages, MessageBytes, Collectives, CollectiveBytes;
};

// What the threads share.
struct Switchboard {
  struct Letter {
    std::atomic<const void *> Data{nullptr};
    std::array<vtkIdType, 3> Shape{}; // length, type and tag
  };
  struct Call {
    std::array<vtkIdType, 4> Shape; // kind, type, length, and operation or root
    const void *Data;
  };

  Switchboard(int count, double patience)
      : Count(count), Patience(patience), Letters(static_cast<size_t>(count) * count),
        Calls(count) {}

  int Count;
  double Patience; // in seconds
  std::vector<Letter> Letters;
  std::vector<Call> Calls;
  std::atomic<int64_t> Arrivals{0};
};

class StrictCommunicator : public vtkCommunicator {
public:
  vtkTypeMacro(StrictCommunicator, vtkCommunicator);
  static StrictCommunicator *New();
  void Connect(Switchboard *board, int rank);
  // Fails unless every other rank ends too.
  void End();

  int SendVoidArray(const void *data, vtkIdType length, int type, int remote, int tag) override;
  int ReceiveVoidArray(void *data, vtkIdType most, int type, int remote, int tag) override;
  void Barrier() override;
  int BroadcastVoidArray(void *data, vtkIdType length, int type, int root) override;
  int AllGatherVVoidArray(const void *sent, void *received, vtkIdType length, vtkIdType *lengths,
                          vtkIdType *offsets, int type) override;
  using vtkCommunicator::AllReduceVoidArray;
  int AllReduceVoidArray(const void *sent, void *received, vtkIdType length, int type,
                         int operation) override;

  Traffic Sent{};

private:
  template <typename Condition> void WaitUntil(Condition holds) const;
  void Meet();
  void BeginCollective(const Switchboard::Call &call);

  Switchboard *Board = nullptr;
  int64_t Meetings = 0;
};

#endif
