// Elasticity of an image (input array 0), of the inside of a closed surface, or of a mesh. Input
// array 1 gives the modulus, 2 a body force, 3 the material's label and 4 a change of temperature.
#ifndef vtkAreteElasticDeformation_h
#define vtkAreteElasticDeformation_h

#include "Elasticity/vtkAreteElasticSolver.h"

#include <memory>
#include <vector>

struct arete_elasticity_options;
struct arete_solid_model;
struct arete_elasticity_result;
namespace arete {
struct Condition;
class LoadHistory;
struct SolidOptions;
} // namespace arete

class VTKARETEFILTERS_EXPORT vtkAreteElasticDeformation : public vtkAreteElasticSolver {
public:
  static vtkAreteElasticDeformation *New();
  vtkTypeMacro(vtkAreteElasticDeformation, vtkAreteElasticSolver);

  vtkSetMacro(YieldStrength, double);
  vtkSetMacro(Density, double);
  vtkSetVector3Macro(Gravity, double);
  // While Threshold has this value, it does not make a scan of other data than an image.
  vtkSetMacro(ThresholdOfImagesOnly, double);
  vtkSetMacro(Resolution, int);
  vtkSetMacro(ErrorTolerance, double);
  void AddThermalExpansion(double expansion);
  void ClearThermalExpansions();
  vtkSetMacro(TemperatureChange, double);
  vtkSetMacro(Refinements, int);
  vtkSetMacro(ElementOrder, int);
  vtkSetMacro(PlaneModel, int);

  vtkSetMacro(Model, int);
  vtkSetMacro(LoadSteps, int);
  vtkSetMacro(Analysis, int);
  vtkSetMacro(Integrator, int);
  vtkSetMacro(TimeStep, double);
  vtkSetMacro(NumberOfTimeSteps, int);
  vtkSetVector2Macro(RayleighDamping, double);
  vtkSetMacro(NumberOfModes, int);
  vtkSetMacro(Mode, int);

  vtkSetMacro(Solver, int);
  vtkSetMacro(Cycle, int);
  vtkSetMacro(Smoother, int);
  vtkSetMacro(SmoothingSteps, int);
  vtkSetMacro(Precision, int);

  vtkSetMacro(DisplacementScale, double);
  vtkSetMacro(ExaggerateDisplacement, bool);
  vtkSetMacro(ComputeElements, bool);
  vtkSetMacro(SubdivideSurface, bool);

protected:
  vtkAreteElasticDeformation();
  ~vtkAreteElasticDeformation() override;
  bool TakeIn(arete::Run &run) override;
  void Execute(arete::Run &run) override;
  int RequestInformation(vtkInformation *, vtkInformationVector **,
                         vtkInformationVector *) override;
  int RequestUpdateExtent(vtkInformation *, vtkInformationVector **,
                          vtkInformationVector *) override;
  int RequestData(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;

private:
  struct Frames {
    int Last; // 0 if the filter has no times of its own
    double Step;
  };
  Frames OwnFrames() const;
  bool Exaggerates() const;
  int RequestedFrame(const arete::Run &run) const;
  arete_elasticity_options Options() const;
  arete::SolidOptions OptionsOfSolid(arete::Run &run) const;
  void UpdateInput(arete::Run &run, double time);
  std::string SourceOfLoads(arete::Run &run, const std::vector<double> &times);
  void ReadStep(const arete::Run &run, double time, const std::vector<arete::Condition> &records,
                arete::LoadHistory &history);
  void ReadLoads(arete::Run &run, const std::vector<double> &times);

  double ScaleResult(arete::Run &run, arete_elasticity_result &result, vtkFieldData *fields) const;
  void Summarize(arete::Run &run, arete_elasticity_result &result, int conditions,
                 vtkFieldData *fields);

  double YieldStrength = 0;
  double Density = 1;
  double Gravity[3] = {0, 0, 0};
  double ThresholdOfImagesOnly;
  int Resolution = 0;
  double ErrorTolerance = 0.03;
  double DisplacementScale = 1;
  bool ExaggerateDisplacement = false;
  bool ComputeElements = false;
  bool SubdivideSurface = true;
  std::vector<double> ThermalExpansions;
  double TemperatureChange = 0;
  int Refinements = 0;
  int ElementOrder = 2;
  int PlaneModel = 0;
  int Model = 0;
  int LoadSteps = 1;
  int Analysis = 0;
  int Integrator = 0;
  double TimeStep = 0.01;
  int NumberOfTimeSteps = 100;
  double RayleighDamping[2] = {0, 0};
  int NumberOfModes = 6;
  int Mode = 1;
  int Solver = 0;
  int Cycle = 0;
  int Smoother = 0;
  int SmoothingSteps = 0;
  int Precision = 0;

  int RequestingPort = 0;
  arete_solid_model *SolidModel = nullptr;
  std::unique_ptr<arete::LoadHistory> History;
  uint64_t HistoryVersion = 0;
};

#endif
