// What the Arete filters share: the backend, progress, one error with empty outputs, and timing.
#ifndef vtkAreteAlgorithm_h
#define vtkAreteAlgorithm_h

#include "vtkAreteFiltersModule.h"

#include <vtkPassInputTypeAlgorithm.h>

#include <chrono>
#include <vector>

namespace arete {
struct Block;
struct Run;
class Team;
} // namespace arete

class VTKARETEFILTERS_EXPORT vtkAreteAlgorithm : public vtkPassInputTypeAlgorithm {
public:
  vtkTypeMacro(vtkAreteAlgorithm, vtkPassInputTypeAlgorithm);
  vtkAreteAlgorithm(const vtkAreteAlgorithm &) = delete;
  void operator=(const vtkAreteAlgorithm &) = delete;

  // The setters do not clamp: a value out of range is an error, never a silent change.
  vtkSetMacro(Backend, int);
  vtkSetMacro(Threads, int);

protected:
  vtkAreteAlgorithm() = default;
  ~vtkAreteAlgorithm() override = default;

  // The class of each port's data; null for the class of the input.
  void SetOutputTypes(const std::vector<const char *> &types);
  // Runs for input that is not empty. Throws arete::UserError.
  virtual void Execute(arete::Run &run) = 0;
  // Whether the image ports will have the extent of an image input.
  virtual bool CopiesInputGrid() const { return false; }

  // Whether an image that every rank has whole saves messages. Else the first rank keeps it.
  virtual bool TakesRepeatedImages() const { return false; }

  int FillInputPortInformation(int port, vtkInformation *info) override;
  int FillOutputPortInformation(int port, vtkInformation *info) override;
  int RequestDataObject(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;
  int RequestInformation(vtkInformation *, vtkInformationVector **,
                         vtkInformationVector *) override;
  int RequestUpdateExtent(vtkInformation *, vtkInformationVector **,
                          vtkInformationVector *) override;
  int RequestData(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;

private:
  static bool OnProgress(void *self, double fraction);
  void ExecuteAndReport(arete::Run &run);
  void ExecuteOnRanks(arete::Run &run, int pieces);
  bool TryToExecute(arete::Run &run, int pieces);
  // Without a team, as empty.
  void AnnounceImageExtents(vtkInformationVector *outputs, const arete::Team *team) const;

  int Backend = 0;
  int Threads = 0;
  std::chrono::steady_clock::time_point LastProgress;
  std::vector<const char *> OutputTypes;
};

#endif
