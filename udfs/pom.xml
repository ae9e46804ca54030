<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gpufn</groupId>
    <artifactId>gpufn-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>gpufn-udfs</artifactId>
  <description>Feeds Spark's values and cuDF's columns to the kernels; the Java UDFs</description>

  <dependencies>
    <dependency>
      <groupId>io.gpufn</groupId>
      <artifactId>gpufn-kernels</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.gpufn</groupId>
      <artifactId>gpufn-cudf-api</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>io.gpufn</groupId>
      <artifactId>gpufn-kernels</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
  </build>
</project>
