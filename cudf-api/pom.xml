<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gpufn</groupId>
    <artifactId>gpufn-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>gpufn-cudf-api</artifactId>
  <description>cuDF's Java API, compiled from its 333 KB sources jar in place of a 742 MB download. Never packaged.</description>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>ai.rapids</groupId>
                  <artifactId>cudf</artifactId>
                  <version>${rapids.version}</version>
                  <classifier>sources</classifier>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/cudf-sources</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <!-- Other people's code: not linted. -->
            <configuration combine.self="override">
              <proc>none</proc>
              <showWarnings>false</showWarnings>
              <compilerArgs>
                <arg>-Xlint:-removal</arg>
                <arg>-XDignore.symbol.file</arg>
              </compilerArgs>
              <compileSourceRoots>
                <root>${project.basedir}/src/main/java</root>
                <root>${project.build.directory}/cudf-sources</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
