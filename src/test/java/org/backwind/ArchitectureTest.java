package org.backwind;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;

@AnalyzeClasses(packages = "org.backwind", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
  private static final String[] MATHEMATICS = {
    "org.backwind.linalg..",
    "org.backwind.arrays..",
    "org.backwind.model..",
    "org.backwind.inference..",
    "org.backwind.formats..",
    "org.backwind.job.."
  };

  @ArchTest
  static final ArchRule MATHEMATICS_KNOWS_NO_SERVICE =
      noClasses()
          .that()
          .resideInAnyPackage(MATHEMATICS)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              "org.springframework..",
              "jakarta..",
              "java.sql..",
              "javax.sql..",
              "java.net.http..",
              "org.backwind.node..",
              "org.backwind.web..",
              "org.backwind.database..");

  @ArchTest
  static final ArchRule ONLY_LINALG_CALLS_BLAS =
      noClasses()
          .that()
          .resideOutsideOfPackage("org.backwind.linalg..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage("org.nd4j..", "org.bytedeco.openblas..");

  @ArchTest
  static final ArchRule DATA_FLOWS_ONE_WAY =
      slices().matching("org.backwind.(*)..").should().beFreeOfCycles();
}
