// Centre lines of tubes and mid-surfaces of sheets in input array 0.
#ifndef vtkAreteDimensionAwareRidges_h
#define vtkAreteDimensionAwareRidges_h

#include "Intake/vtkAreteDataAlgorithm.h"

#include <memory>

class vtkFieldData;
struct arete_ridge_options;

class VTKARETEFILTERS_EXPORT vtkAreteDimensionAwareRidges : public vtkAreteDataAlgorithm {
public:
  static vtkAreteDimensionAwareRidges *New();
  vtkTypeMacro(vtkAreteDimensionAwareRidges, vtkAreteDataAlgorithm);

  vtkSetMacro(Component, int);
  vtkSetMacro(Feature, int);
  vtkSetMacro(Dimension, int);
  vtkSetMacro(Scale, double);
  vtkSetMacro(NumberOfScales, int);
  vtkSetMacro(MaximumScale, double);
  vtkSetMacro(StrengthMode, int);
  vtkSetVector2Macro(StrengthThresholds, double);
  vtkSetMacro(SuppressNoise, bool);
  vtkSetVector2Macro(DimensionThresholds, double);
  vtkSetVector2Macro(ValueRange, double);
  vtkSetMacro(MinimumLength, double);
  vtkSetMacro(MinimumArea, double);
  vtkSetVector3Macro(SamplingDimensions, int);
  vtkSetMacro(ComputeClassification, bool);

protected:
  vtkAreteDimensionAwareRidges();
  ~vtkAreteDimensionAwareRidges() override;
  bool OutputsItsGrid() const override { return this->ComputeClassification; }
  bool TakesRepeatedImages() const override { return true; }
  int RequestUpdateExtent(vtkInformation *, vtkInformationVector **,
                          vtkInformationVector *) override;
  vtkSmartPointer<vtkImageData> FindGrid(arete::Run &run) override;
  void Execute(arete::Run &run) override;

private:
  arete_ridge_options Options() const;
  bool Sample(arete::Run &run, bool needsRidges, bool needsImage);
  void PrepareImage(arete::Run &run, const arete_ridge_options &options);
  void ExtractFromImage(arete::Run &run, arete_ridge_options options, bool givesRidges,
                        vtkFieldData *fields);

  int Component = -1;
  int Feature = 0;
  int Dimension = 0;
  double Scale = 0;
  int NumberOfScales = 1;
  double MaximumScale = 0;
  int StrengthMode = 0;
  double StrengthThresholds[2] = {0.005, 0.2};
  bool SuppressNoise = true;
  double DimensionThresholds[2] = {0.35, 0.55};
  double ValueRange[2] = {0, 0};
  double MinimumLength = 0;
  double MinimumArea = 0;
  int SamplingDimensions[3] = {0, 0, 0};
  bool ComputeClassification = false;

  struct Memory;
  std::unique_ptr<Memory> Remembered;
};

#endif
