<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gpufn</groupId>
    <artifactId>gpufn-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>gpufn-catalyst</artifactId>
  <description>Expressions, rules, operators and settings</description>

  <dependencies>
    <dependency>
      <groupId>io.gpufn</groupId>
      <artifactId>gpufn-udfs</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <!-- javac reads src/stubs in place of Spark's class, and writes nothing for it. -->
            <configuration>
              <compileSourceRoots>
                <root>${project.build.sourceDirectory}</root>
                <root>${project.basedir}/src/stubs/java</root>
              </compileSourceRoots>
              <excludes>
                <exclude>org/apache/**</exclude>
              </excludes>
              <implicit>none</implicit>
              <compilerArgs combine.children="append">
                <arg>-Xprefer:source</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
