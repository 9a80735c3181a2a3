// Gives a filter its inputs in one form: copies that it may add to, in which every array has a
// name, covered AMR cells are marked, and hyper tree grids have cells.
#ifndef vtkAreteDataAlgorithm_h
#define vtkAreteDataAlgorithm_h

#include "Common/vtkAreteAlgorithm.h"

#include <vtkSmartPointer.h>

#include <map>
#include <string>

class vtkImageData;

class VTKARETEFILTERS_EXPORT vtkAreteDataAlgorithm : public vtkAreteAlgorithm {
public:
  vtkTypeMacro(vtkAreteDataAlgorithm, vtkAreteAlgorithm);

  // Kept from the pipeline: ParaView's post filter crashes when it looks for a name among arrays
  // of which one has none.
  using Superclass::SetInputArrayToProcess;
  void SetInputArrayToProcess(int index, int port, int connection, int association,
                              const char *name) override;

protected:
  vtkAreteDataAlgorithm() = default;

  // Whether port 1 will hold the grid that the filter works on.
  virtual bool OutputsItsGrid() const { return false; }
  // That grid, or this rank's part of it, or null.
  virtual vtkSmartPointer<vtkImageData> FindGrid(arete::Run &run);
  // Whether an image that every rank has whole saves messages. Else the first rank keeps it.
  virtual bool TakesRepeatedImages() const { return false; }

  bool TakeIn(arete::Run &run) override;
  void AnnounceResults(const arete::Run &run) override;
  const char *OutputTypeFor(vtkDataObject *input) const override;
  int RequestInformation(vtkInformation *, vtkInformationVector **,
                         vtkInformationVector *) override;

private:
  void ForeseeGrid(vtkInformationVector **inputs, vtkInformationVector *outputs);

  std::map<int, std::pair<std::string, int>> ChosenArrays; // the name and the association
};

#endif
