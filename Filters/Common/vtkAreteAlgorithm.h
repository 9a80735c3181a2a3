// What the Arete filters share: the backend, progress, one error with empty outputs, and timing.
#ifndef vtkAreteAlgorithm_h
#define vtkAreteAlgorithm_h

#include "vtkAreteFiltersModule.h"

#include <vtkPassInputTypeAlgorithm.h>

#include <chrono>
#include <functional>
#include <vector>

struct arete_status;
namespace arete {
struct Run;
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
  bool MakesImage(int port) const;
  // The class of a port that follows the input's.
  virtual const char *OutputTypeFor(vtkDataObject *input) const = 0;

  // These throw arete::UserError. The first returns whether there is any input; the second runs
  // only then.
  virtual bool TakeIn(arete::Run &run) = 0;
  virtual void Execute(arete::Run &run) = 0;
  virtual void AnnounceResults(const arete::Run &run) = 0;

  // For work outside RequestData, which will meet and report the same errors.
  void TryQuietly(vtkInformationVector **inputs, int pieces,
                  const std::function<void(arete::Run &)> &work);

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
  // Of several ranks, all get the error.
  arete_status Try(vtkInformationVector **inputs, int pieces, arete::Run &run,
                   const std::function<void(arete::Run &)> &work);

  int Backend = 0;
  int Threads = 0;
  std::chrono::steady_clock::time_point LastProgress;
  std::vector<const char *> OutputTypes;
};

#endif
