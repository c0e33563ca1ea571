# cmake -DURL=... -DFILE=... -P Download.cmake: fetches a file on a machine that may have neither curl nor wget.
file(DOWNLOAD "${URL}" "${FILE}" INACTIVITY_TIMEOUT 60 STATUS status)
list(POP_FRONT status code)
if(code)
  message(FATAL_ERROR "${status}")
endif()
