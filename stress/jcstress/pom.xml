<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.pgas</groupId>
    <artifactId>pgas-parent</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>stress-jcstress</artifactId>
  <description>The jcstress tests. jcstress is under the GPL, so this is not published and nothing depends on it.</description>

  <properties>
    <unpublished>true</unpublished>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>pgas-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>aeron-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>pgas-collections</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>samples</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pgas</groupId>
      <artifactId>test-support</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>0.16</version>
    </dependency>
  </dependencies>
</project>
